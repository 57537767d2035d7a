/** The part of `Intl` that guests get, by way of Node's. */
export const INTL_METHODS = {
  Collator: ["compare"],
  DateTimeFormat: ["format", "formatToParts", "formatRange"],
  DisplayNames: ["of"],
  ListFormat: ["format", "formatToParts"],
  NumberFormat: ["format", "formatToParts"],
  PluralRules: ["select"],
  RelativeTimeFormat: ["format", "formatToParts"],
};

export interface IntlCall {
  kind: keyof typeof INTL_METHODS;
  /** The constructor's arguments, as JSON text. */
  settings: string;
  method: string;
  args: unknown[];
}
