export const FRAME_PORT = "frame";
export const RECORDER_PORT = "recorder";
