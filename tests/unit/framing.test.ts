import fc from "fast-check";
import { expect, test } from "vitest";
import { encodeFrame, FrameDecoder, framesForChrome, MAX_CHROME_BYTES } from "../../host/bridge/framing.ts";

const MiB = 1024 * 1024;
const seeded = { seed: 20261225, numRuns: 200 };

function decode(chunks: Iterable<Buffer>, maxBytes?: number) {
  const texts: string[] = [];
  const decoder = new FrameDecoder((text) => texts.push(text), maxBytes);
  for (const chunk of chunks) decoder.push(chunk);
  return texts;
}

function* split(stream: Buffer, sizes: number[]) {
  for (let start = 0, turn = 0; start < stream.length; turn++) {
    yield stream.subarray(start, (start += sizes[turn % sizes.length]));
  }
}

function asChromeReads(json: string) {
  const frames = [...framesForChrome(json)];
  for (const frame of frames) expect(frame.length - 4).toBeLessThanOrEqual(MAX_CHROME_BYTES);
  if (frames.length === 1) return decode(frames)[0];
  const parts = decode(frames).map((text) => JSON.parse(text));
  expect(parts.map(({ last }) => last)).toEqual(parts.map((_, index) => index === parts.length - 1));
  expect(parts.every(({ part }) => part.isWellFormed())).toBe(true);
  return parts.map(({ part }) => part).join("");
}

test("frames survive any split of the stream, empty ones too", () => {
  const texts = fc.array(fc.string({ unit: "binary", maxLength: 80 }));
  const sizes = fc.array(fc.integer({ min: 1, max: 200 }), { minLength: 1 });
  fc.assert(
    fc.property(texts, sizes, (sent, pieces) => {
      expect(decode(split(Buffer.concat(sent.map(encodeFrame)), pieces))).toEqual(sent);
    }),
    seeded,
  );
});

test("a large multi-byte frame arrives whole a byte at a time", () => {
  const text = "é東👩‍💻".repeat(40_000);
  expect(decode(split(encodeFrame(text), [1]))[0] === text).toBe(true);
});

test("a frame over the limit is refused at its header, and one at the limit is not", () => {
  expect(decode([encodeFrame("x".repeat(100))], 100)).toHaveLength(1);
  expect(() => decode([encodeFrame("x".repeat(101)).subarray(0, 4)], 100)).toThrow(/over the limit/);
  expect(() => decode([Buffer.from([255, 255, 255, 255])])).toThrow(/over the limit/);
  expect(() => encodeFrame("x".repeat(64 * MiB + 1))).toThrow(expect.objectContaining({ code: "too_large" }));
});

test.each([64 * 1024, MiB - 1, MiB, MiB + 1, 5 * MiB])("%i bytes reach Chrome in frames that it accepts", (bytes) => {
  const json = `"${"東".repeat(Math.floor((bytes - 2) / 3))}${"x".repeat((bytes - 2) % 3)}"`;
  expect(Buffer.byteLength(json)).toBe(bytes);
  expect(asChromeReads(json) === json).toBe(true);
  expect([...framesForChrome(json)].length === 1).toBe(bytes <= MiB);
});

test("parts fit and never split a character, whatever needs escaping", () => {
  const unit = fc.array(fc.constantFrom("👩", "東", '"', "\\", "\0", "\ud800", "a", "\u2028"), {
    minLength: 1,
    maxLength: 5,
  });
  fc.assert(
    fc.property(unit, fc.nat(3), (characters, shift) => {
      const json = JSON.stringify("a".repeat(shift) + characters.join("").repeat(Math.ceil(MiB / characters.length)));
      expect(asChromeReads(json) === json).toBe(true);
    }),
    {
      ...seeded,
      numRuns: 12,
      examples: [
        [["👩"], 0],
        [["👩"], 1],
      ],
    },
  );
});
