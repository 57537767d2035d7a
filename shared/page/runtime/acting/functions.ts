// What the acting helpers may call.
import { aim, aimThrough, bringIntoView, middleOf } from "./aim.ts";
import { fileInputFor } from "./files.ts";
import { chooseOptions, chooserFor } from "./select.ts";
import { confirmOption, findOption, listState, nudgeFor, openerOf, unwantedOptions } from "./listbox.ts";
import { dropRefuser, guardPress, pressOutcome, watchDrag } from "./press.ts";
import { isMac } from "./text/editors.ts";
import { fieldFor } from "./text/field.ts";
import { continueFill, startFill } from "./text/fill.ts";
import { pause } from "./time.ts";
import { toggledFrom, toggleFor } from "./toggles.ts";

export const onElement = {
  aim,
  aimThrough,
  bringIntoView,
  chooseOptions,
  chooserFor,
  confirmOption,
  continueFill,
  fieldFor,
  fileInputFor,
  findOption,
  guardPress,
  listState,
  middleOf,
  nudgeFor,
  openerOf,
  pressOutcome,
  startFill,
  toggledFrom,
  toggleFor,
  unwantedOptions,
};

export const onDocument = { dropRefuser, isMac, pause, watchDrag };
