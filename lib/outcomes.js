// An expected way for a call to end, such as a missing page. Anything else that is thrown is an error.
class Outcome extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}
async function answer(work) {
  try {
    return { status: "ok", ...(await work()) };
  } catch (error) {
    if (error instanceof Outcome) return { status: error.status, message: error.message };
    throw error;
  }
}
