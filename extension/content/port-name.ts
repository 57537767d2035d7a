export const FRAME_PORT = "frame";
