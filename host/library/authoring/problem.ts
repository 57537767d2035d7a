export interface Problem {
  severity: "error" | "warning";
  /** Relative to the repository's root. */
  file: string;
  line?: number;
  message: string;
}

/** Records a problem of one file. */
export type Report = (message: string, severity?: Problem["severity"], line?: number) => void;
