import { describe, expect, test } from "vitest";
import { Conversation, perform, rehearse, Stuck } from "../../scripts/bench/tasks/play.ts";
import { unseen } from "../../scripts/bench/tasks/rule.ts";
import { button, click, open } from "../../scripts/bench/tasks/task.ts";

describe("the rule that a call uses only what was seen", () => {
  const known = ['Comment "All good" on http://a.localhost/1', '"- button \\"New Issue\\" [ref=e12]\\nuid=3_4 link"'];
  const guesses = (input) => unseen({ tool: "any", input }, known);

  test.each([
    { code: "await gotoUrl('http://a.localhost/1');await fillInput('@e12','All good\\n')" },
    {
      code: `async p=>{await p.click('role=button[name="New Issue"] >> nth=-1');return t.match(/.*(comment|good).*/gi)}`,
    },
    { command: `agent-browser batch "fill @e12 'All good'" "snapshot -i -s main,[role=main]"|grep -iE 'comment|good'` },
    { args: ["3_4"], waitForStableDom: false },
  ])("lets %j pass", (input) => expect(guesses(input)).toEqual([]));

  test.each([
    [{ code: "await gotoUrl('http://a.localhost/1/edit')" }, "http://a.localhost/1/edit"],
    [{ code: "await click('@e1')" }, "e1"],
    [{ code: "await click(`#submit`)" }, "#submit"],
    [{ code: `p.click('role=button[name="Issue New"]')` }, "Issue New"],
    [{ function: "()=>text.match(/.*(good|title).*/gi)" }, "title"],
    [{ command: `agent-browser batch "find text 'Good Issue' click"` }, "Good Issue"],
    [{ command: "agent-browser snapshot -s .sidebar" }, ".sidebar"],
    [{ input: { ids: ["3_40"] } }, "3_40"],
  ])("catches %j", (input, guess) => expect(guesses(input)).toEqual([guess]));
});

describe("a scripted contestant", () => {
  const replies = { all: "Many words of a long page, with Send", few: "A page, with Send", none: "", found: "Send" };
  const view = (name) => ({ name, say: name });
  const player = {
    views: ["all", "few", "none"].map(view),
    searches: () => [view("found")],
    confirmations: () => [{ ...view("none"), waits: true }],
    handle: (lines, { name }) => (lines.join().includes(name) ? name : undefined),
    calls: (steps, handleOf, seen) => [
      { tool: seen?.say ?? "none", input: { on: steps.map((step) => step.url ?? handleOf(step.control)) } },
    ],
    send: async ({ tool }) => ({ text: replies[tool], failed: false }),
  };
  const legs = [
    { steps: [open("http://a.localhost/")], find: "mail" },
    { steps: [click(button("Send"))], confirms: "mail" },
  ];
  const errand = { text: "Mail it at http://a.localhost/", legs };
  const talk = (text = errand.text) => new Conversation(player, text);

  test("gets the cheapest view that shows the next leg's controls", async () => {
    expect(await rehearse(player, errand, talk())).toEqual({ reading: [1, 0], searching: [3, 0] });
  });

  test("is stuck when a reply lacks them, or lacks the answer", async () => {
    await expect(perform(player, errand, [2, 0], talk())).rejects.toBeInstanceOf(Stuck);
    await expect(perform(player, { ...errand, answer: ["42"] }, [1, 0], talk())).rejects.toThrow("does not show: 42");
  });

  test("cannot send a call that breaks the rule", async () => {
    const conversation = talk("Mail it");
    await expect(perform(player, errand, [1, 0], conversation)).rejects.toThrow("has not seen: http://a.localhost/");
    expect(conversation.exchanges).toEqual([]);
  });
});
