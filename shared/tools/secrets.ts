const SECRET_WORD =
  /^(pass|\w*(password|passwd|passphrase|passcode|secret|token|apikey)|pwd?|credential|auth|authorization|cookie|key|pin|code|t?otp|mfa|cv[cv]|card|iban|ssn)s?$/;

/** By whole words, so `pinCode` is one and `author` is not. */
export function namesSecret(name: string): boolean {
  const words = name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g) ?? [];
  return words.some((word) => SECRET_WORD.test(word.toLowerCase()));
}
