// Recording what a person does: between the pages and the service worker, and between that and the side panel.
import * as z from "zod";
import { isRecord } from "../../base/text.ts";
import type { CheckOutcome, JournalStep } from "../journal.ts";
import type { ElementNames } from "./elements.ts";
import type { ApiOf } from "../validate.ts";

export const RECORDING_PORT = "recording";

export const namesSchema = z.custom<ElementNames>(
  (names) => isRecord(names) && typeof names.role === "string" && typeof names.name === "string",
);

/** Only what a hand can do: a recorder shares a process with its page, and must not be able to add a script. */
export const handDeedSchema = z.object({
  action: z.enum([
    "click",
    "drag",
    "fillInput",
    "hover",
    "pageText",
    "pressKey",
    "readTable",
    "selectOption",
    "setChecked",
    "uploadFile",
  ]),
  elements: z.array(namesSchema).max(2),
  args: z.array(z.json()).max(2),
  secret: z.string().max(16).optional(),
  unsavable: z.string().max(200).optional(),
});
export type HandDeed = z.infer<typeof handDeedSchema>;

/** What a recorder says. `id` numbers its own steps. */
export const recorderRequests = {
  /** With an `id` that is known, it amends that step. An `unsure` one is not shown until it is amended or dropped. */
  did: z.object({ id: z.int(), at: z.number(), deed: handDeedSchema, unsure: z.boolean().optional() }),
  /** With `ifIdle`, it stays if it wrote, navigated or opened a tab. */
  drop: z.object({ id: z.int(), ifIdle: z.boolean() }),
  saw: z.object({
    asksPassword: z.boolean(),
    fields: z.array(z.string()),
    messages: z.array(z.object({ text: z.string(), complaint: z.boolean() })).max(100),
  }),
};
export type RecorderResults = Record<keyof typeof recorderRequests, void>;
export type RecorderHostApi = ApiOf<typeof recorderRequests, RecorderResults>;

export const pickedSchema = z.object({ deed: handDeedSchema, preview: z.string() }).nullable();
export type Picked = z.infer<typeof pickedSchema>;

/** What the service worker asks of a recorder. Closing its channel ends whatever it does. */
export interface RecorderApi {
  record(params: Record<string, never>): void;
  /** Among its parent's frames, or -1. */
  place(params: Record<string, never>): number;
  /** Says all that it still holds back. */
  finish(params: Record<string, never>): void;
  nameFrame(params: { place: number }): ElementNames | null;
  /** Waits for a click on what is to be read. `null` after Escape. */
  pick(params: Record<string, never>): Picked;
  /** What holds the last pick. */
  widen(params: Record<string, never>): Picked;
}

/** Something in a step that may differ from call to call. */
export interface Choice {
  value: string | boolean | string[];
  /** A name to offer for it. */
  name: string;
  /** `likely`: an input unless the user says otherwise. */
  input: "always" | "likely" | "possible";
}

export interface ShownStep {
  n: number;
  words: string;
  /** What was typed or chosen, or the address. */
  detail?: string;
  choices: Choice[];
  secret: boolean;
  wrote: boolean;
  /** Why it cannot be saved. */
  problem?: string;
}

export interface SavedTool {
  /** `namespace/name`. */
  tool: string;
  file: string;
  readOnly: boolean;
  inputs: { name: string; value: Choice["value"]; secret: boolean }[];
  proof: CheckOutcome;
}

export interface Trial {
  worked: boolean;
  text: string;
  tabId?: number;
}

/** What the user has said of a recording. The service worker holds it, so that it outlasts the panel. */
export const draftSchema = z.object({
  name: z.string(),
  description: z.string(),
  readOnly: z.boolean(),
  removed: z.array(z.int()),
  inputs: z.array(
    z.object({
      name: z.string(),
      value: z.union([z.string(), z.boolean(), z.array(z.string())]),
      /** The user typed its value in. */
      other: z.boolean().optional(),
    }),
  ),
});
export type Draft = z.infer<typeof draftSchema>;

export type RecordingState =
  | { phase: "idle" }
  | {
      phase: "recording";
      steps: ShownStep[];
      /** The client that asked to be shown. */
      client?: string;
      /** The match patterns of the sites in view where nothing is recorded. */
      unseen: string[];
      tabIds: number[];
    }
  | {
      phase: "review";
      steps: ShownStep[];
      /** Why steps may be missing. */
      warnings: string[];
      draft: Draft;
      picking: boolean;
      result?: { table: boolean; preview: string; canWiden: boolean };
      saved?: SavedTool;
    };

const nothing = z.object({});

/** What the side panel asks. */
export const recordingRequests = {
  start: z.object({ tabId: z.int() }),
  stop: nothing,
  discard: nothing,
  edit: draftSchema,
  chooseResult: z.object({ how: z.enum(["pick", "wider", "page", "none"]) }),
  save: nothing,
  tryTool: z.object({ input: z.record(z.string(), z.unknown()) }),
};
export type RecordingResults = Record<Exclude<keyof typeof recordingRequests, "tryTool">, void> & { tryTool: Trial };
export type RecordingApi = ApiOf<typeof recordingRequests, RecordingResults>;

/** What the service worker asks of the native host, which has the library and the files. */
export const recordingHostRequests = {
  saveRecording: z.object({
    steps: z.array(z.custom<JournalStep>(isRecord)),
    name: z.string(),
    description: z.string(),
    inputs: z.record(z.string(), z.unknown()),
    read_only: z.boolean(),
    skip_steps: z.array(z.int()),
  }),
  tryTool: recordingRequests.tryTool.extend({ tool: z.string() }),
};
export type SaveRequest = z.infer<typeof recordingHostRequests.saveRecording>;

export interface RecordingViewApi {
  state(state: RecordingState): void;
}
