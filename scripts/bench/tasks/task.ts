import type { Gitea } from "../../../tests/support/gitea.ts";
import type { MediaWiki } from "../../../tests/support/wiki.ts";

export interface Control {
  /** Without one, it is known by its text alone. */
  role?: string;
  name: string;
  /** The task's text gives its name, so it is used unseen. */
  given?: true;
  /** The page has others of this name, and the last is meant. If it is `given`, any will do. */
  last?: true;
}

/** After a step that `loads` a page, a contestant that does not wait by itself is told to. */
export type Step =
  | { action: "open"; url: string }
  | { action: "click"; control: Control; loads: boolean }
  | { action: "fill" | "append" | "submit"; control: Control; text: string }
  | { action: "upload"; control: Control; path: string };

/** The steps that need nothing new, and then a view of the page. Every contestant walks the same legs. */
export interface Leg {
  steps: Step[];
  /** Words of the task's text, parted by `|`, that a search of the page could use. */
  find?: string;
  /** What the view must show, beside the next leg's controls. */
  shows?: string[];
  /** Words of the task's text that appear once the server has taken the change. */
  confirms?: string;
}

/** One run of a task. */
export interface Errand {
  text: string;
  /** What differs from one run to the next: a saved tool's inputs. */
  inputs: Record<string, string>;
  legs: Leg[];
  /** For a question: what the server holds, all of which the last reply must show. */
  answer?: string[];
  /** For a change: whether the server now holds exactly that. */
  done?(): Promise<boolean>;
  /** Leaves the server as the next contestant should find it. */
  tidy?(): Promise<unknown>;
}

export interface Setting {
  gitea: Gitea;
  wiki: MediaWiki;
  /** Of three digits, and new for each run of a task. */
  serial: number;
  /** The run that a tool is saved from has other values than those that are measured. */
  lesson: boolean;
  /** Writes a file that the contestant may upload, and gives its path. */
  file: (name: string, content: string) => string;
}

export interface Task {
  /** Also the saved tool's name. */
  name: string;
  arrange(setting: Setting): Promise<Errand>;
}

export const open = (url: string): Step => ({ action: "open", url });
export const click = (control: Control): Step => ({ action: "click", control, loads: false });
export const follow = (control: Control): Step => ({ action: "click", control, loads: true });
export const fill = (control: Control, text: string): Step => ({ action: "fill", control, text });
export const append = (control: Control, text: string): Step => ({ action: "append", control, text });
/** Fills the field and presses Enter, which loads a page whose address holds the text. */
export const submit = (control: Control, text: string): Step => ({ action: "submit", control, text });
export const upload = (control: Control, path: string): Step => ({ action: "upload", control, path });

export const link = (name: string): Control => ({ role: "link", name });
export const button = (name: string): Control => ({ role: "button", name });
export const textbox = (name: string): Control => ({ role: "textbox", name });
export const searchbox = (name: string): Control => ({ role: "searchbox", name });
