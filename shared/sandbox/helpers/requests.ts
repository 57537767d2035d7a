import { optional, optionsArg, textArg } from "../step/arguments.ts";
import type { Helper } from "../step/helper.ts";

export const requestHelpers: Helper[] = [
  {
    name: "requests",
    parameters: "{urlPart?, method?}",
    types: [
      "filter?: { urlPart?: string; method?: string }",
      '{ id: string; method: string; url: string; status: number | null; type: "fetch" | "xhr" | "form" }[]',
    ],
    description:
      "The tab's last 200 fetches, XHRs and form posts, oldest first, each `{id, method, url, status, type}`. It shows the API behind a page.",
    effect: "reads",
    oursOnly: true,
    async run(context, filter?: unknown) {
      const given = optionsArg(filter, ["urlPart", "method"]);
      const urlPart = optional(given.urlPart, textArg, "urlPart") ?? "";
      const wanted = optional(given.method, textArg, "method")?.toUpperCase();
      const all = await context.ask("requests", {});
      return all.filter(({ url, method }) => url.includes(urlPart) && method === (wanted ?? method));
    },
  },
  {
    name: "requestDetails",
    parameters: "id",
    types: [
      "id: string",
      "{ requestHeaders: Record<string, string>; requestBody: string | null; responseHeaders: Record<string, string>; responseBody: string | null }",
    ],
    description:
      "`{requestHeaders, requestBody, responseHeaders, responseBody}` of one of `requests()`, without cookie and authorization values. A binary body is a `data:` address.",
    effect: "reads",
    oursOnly: true,
    run: (context, id: unknown) => context.ask("requestDetails", { id: textArg(id, "id") }),
  },
];
