import { CodedError } from "../../shared/base/errors.ts";
import { Sequence } from "../../shared/base/waiting.ts";
import { type Browser, type BrowserMethod, browserRequests } from "../../shared/protocol/browser.ts";
import { type Channel, type Dispatch, Peer } from "../../shared/protocol/rpc.ts";
import { type HandlersOf, validating } from "../../shared/protocol/validate.ts";
import { IDLE_MINUTES, type SessionPlan, type SessionResults, sessionRequests, settingsOf } from "./session.ts";

type Handlers = HandlersOf<typeof sessionRequests, SessionResults>;

export interface Session extends SessionPlan {
  browser: Browser;
  /** The very list that the browser's file rules read. */
  allowedFolders: string[];
  warnings: string[];
  end(): Promise<void>;
}

function refuseOtherSettings({ name, options }: SessionPlan, given: Record<string, string>): void {
  const own = settingsOf(options);
  const other = Object.keys(given).find((flag) => given[flag] !== own[flag]);
  if (other === undefined) return;
  throw new CodedError(
    "invalid_input",
    `The session "${name}" was started ${other in own ? "with another" : "without"} ${other}. Name a new one with --session, or end this one with --close.`,
  );
}

/** A relative path in a cell means the folder of the command that sent it. */
async function inFolder<T>(folder: string, work: () => Promise<T>): Promise<T> {
  const before = process.cwd();
  process.chdir(folder);
  return work().finally(() => process.chdir(before));
}

function dispatchFor(session: Session, cells: Sequence): Dispatch {
  const { browser, allowedFolders, warnings } = session;
  const methods = Object.keys(browserRequests) as BrowserMethod[];
  const passedOn = Object.fromEntries(methods.map((method) => [method, browser[method].bind(browser)]));
  let folder = process.cwd();
  return validating<typeof sessionRequests, SessionResults>(sessionRequests, {
    ...(passedOn as Pick<Handlers, BrowserMethod>),
    repl: (request, context) => cells.run(() => inFolder(folder, () => browser.repl(request, context))),
    join({ settings, allowDir, cwd }) {
      refuseOtherSettings(session, settings);
      folder = cwd;
      allowedFolders.push(...allowDir.filter((each) => !allowedFolders.includes(each)));
      return { warnings: warnings.splice(0) };
    },
    end: () => session.end().then(() => null),
  });
}

/** Returns what takes each command's connection. The session ends once none has been open for the idle time. */
export function serveSession(session: Session): (channel: Channel) => void {
  const cells = new Sequence();
  const countDown = () => setTimeout(() => void session.end(), IDLE_MINUTES * 60_000);
  let idle = countDown();
  let commands = 0;
  return (channel) => {
    commands++;
    clearTimeout(idle);
    new Peer(channel, dispatchFor(session, cells)).onClose = () => {
      if (--commands === 0) idle = countDown();
    };
  };
}
