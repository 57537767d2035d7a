// What the acting helpers may call.
import { aim, aimThrough, bringIntoView, middleOf, placeInView } from "./aim.ts";
import { fileInputFor } from "./files.ts";
import { chooseOptions, chooserFor } from "./select.ts";
import { confirmAll, confirmOption, findOption, nudgeFor, openerOf, staysOpen, unwantedOptions } from "./listbox.ts";
import { dropRefuser, guardPress, pressOutcome, watchDrag } from "./press.ts";
import { isMac } from "./text/editors.ts";
import { fieldFor, requireCaret } from "./text/field.ts";
import { continueFill, startFill } from "./text/fill.ts";
import { pause } from "./time.ts";
import { toggledFrom, toggleFor } from "./toggles.ts";

export const onElement = {
  aim,
  aimThrough,
  bringIntoView,
  chooseOptions,
  chooserFor,
  confirmAll,
  confirmOption,
  continueFill,
  fieldFor,
  fileInputFor,
  findOption,
  guardPress,
  middleOf,
  nudgeFor,
  openerOf,
  placeInView,
  pressOutcome,
  startFill,
  staysOpen,
  toggledFrom,
  toggleFor,
  unwantedOptions,
};

export const onDocument = { dropRefuser, isMac, pause, requireCaret, watchDrag };
