// The side panel's Save and Run. For these the native host is a client of its own browser, like any other.
import { messageOf } from "../../shared/base/errors.ts";
import { cutChars, isRecord } from "../../shared/base/text.ts";
import type { Browser } from "../../shared/protocol/browser.ts";
import type { Choice, SavedTool, SaveRequest, Trial } from "../../shared/protocol/page/recording.ts";
import type { Result } from "../../shared/protocol/shapes.ts";
import { openBrowser } from "../connect/open.ts";
import { saveSteps } from "../library/saving/save.ts";
import type { Home } from "../system/home.ts";

const SHOWN_CHARS = 4000;

async function asClient<T>(home: Home, profile: string, work: (browser: Browser) => Promise<T>): Promise<T> {
  const browser = await openBrowser({ profile }, { name: "Record", warn: console.error }, home);
  return work(browser).finally(() => browser.close());
}

export async function saveRecording(
  home: Home,
  profile: string,
  { steps, ...request }: SaveRequest,
): Promise<SavedTool> {
  const from_step = steps[0]?.n;
  const { tools, file, proof } = await asClient(home, profile, (browser) =>
    saveSteps(browser, home, steps, { ...request, from_step }),
  );
  const [saved] = tools;
  if (!saved) throw new Error(`${file} holds no tool.`);
  const { name, inputSchema, annotations } = saved.tool;
  const properties = Object.entries(isRecord(inputSchema.properties) ? inputSchema.properties : {});
  const inputs = properties.map(([name, schema]) => ({
    name,
    value: (request.inputs[name] ?? "") as Choice["value"],
    secret: isRecord(schema) && schema.writeOnly === true,
  }));
  return { tool: `${saved.namespace}/${name}`, file, proof, inputs, readOnly: annotations?.readOnlyHint === true };
}

function textOf({ status, output, error_text = "" }: Result): string {
  if (status !== "completed" || !isRecord(output)) return error_text;
  const { result, title, url } = output;
  if (result === undefined) return [title, url].join("\n");
  return typeof result === "string" ? result : JSON.stringify(result, null, 1);
}

export function tryTool(home: Home, profile: string, request: { tool: string; input: unknown }): Promise<Trial> {
  return asClient(home, profile, (browser) => browser.invoke(request)).then(
    (result) => ({
      worked: result.status === "completed",
      text: cutChars(textOf(result), SHOWN_CHARS),
      tabId: result.tab_id || undefined,
    }),
    (error: unknown) => ({ worked: false, text: messageOf(error) }),
  );
}
