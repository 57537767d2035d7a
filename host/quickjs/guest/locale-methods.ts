type Locales = Intl.LocalesArgument;
type DateOptions = Intl.DateTimeFormatOptions;

const DATE: DateOptions = { year: "numeric", month: "numeric", day: "numeric" };
const TIME: DateOptions = { hour: "numeric", minute: "numeric", second: "numeric" };
const DATE_FIELDS = ["weekday", "year", "month", "day"];
const TIME_FIELDS = ["dayPeriod", "hour", "minute", "second", "fractionalSecondDigits"];

/** The defaults apply unless the options already ask for one of `fields`, or for a style. */
function dateMethod(defaults: DateOptions, fields: string[]) {
  return function (this: Date, locales?: Locales, options: DateOptions = {}): string {
    if (Number.isNaN(this.getTime())) return "Invalid Date";
    const chosen = [...fields, "dateStyle", "timeStyle"].some((field) => Reflect.get(options, field) !== undefined);
    return new Intl.DateTimeFormat(locales, chosen ? options : { ...options, ...defaults }).format(this);
  };
}

/** QuickJS's own methods ignore their locale and options, which would give a wrong result without a word. */
export function routeLocaleMethods(): void {
  Date.prototype.toLocaleString = dateMethod({ ...DATE, ...TIME }, [...DATE_FIELDS, ...TIME_FIELDS]);
  Date.prototype.toLocaleDateString = dateMethod(DATE, DATE_FIELDS);
  Date.prototype.toLocaleTimeString = dateMethod(TIME, TIME_FIELDS);
  Number.prototype.toLocaleString = function (this: number, locales?: Locales, options?: Intl.NumberFormatOptions) {
    return new Intl.NumberFormat(locales, options).format(this);
  };
  String.prototype.localeCompare = function (
    this: string,
    to: string,
    locales?: Locales,
    options?: Intl.CollatorOptions,
  ) {
    return new Intl.Collator(locales, options).compare(String(this), String(to));
  };
}
