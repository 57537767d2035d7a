// What the three vendors' model APIs look like on the wire, as far as a scripted model needs.

export interface Call {
  name: string;
  input: object;
}

/** What a client gave its model for one call. */
export interface Seen {
  text: string;
  pictures: number;
}

export interface Dialect {
  path: RegExp;
  /** By the name that the model must use. */
  tools(request): string[];
  results(request): Seen[];
  /** The events of an answer: one call, or the closing words. */
  answer(call: Call | undefined, turn: number): object[];
}

const blocksOf = (content) => (typeof content === "string" ? [{ text: content }] : (content ?? []));
const seenIn = (blocks): Seen => ({
  text: blocks.flatMap(({ text }) => text ?? []).join("\n"),
  pictures: blocks.filter(({ type }) => type === "image" || type === "input_image").length,
});

export const anthropic: Dialect = {
  path: /\/v1\/messages(\?|$)/,
  tools: ({ tools = [] }) => tools.map(({ name }) => name),
  results: ({ messages }) =>
    messages
      .flatMap(({ content }) => blocksOf(content))
      .filter(({ type }) => type === "tool_result")
      .map(({ content }) => seenIn(blocksOf(content))),
  answer(call, turn) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const [content_block, delta] = call
      ? [
          { type: "tool_use", id: `toolu_${turn}`, name: call.name, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(call.input) },
        ]
      : [
          { type: "text", text: "" },
          { type: "text_delta", text: "Done." },
        ];
    return [
      {
        type: "message_start",
        message: { id: `msg_${turn}`, type: "message", role: "assistant", model: "scripted", content: [], usage },
      },
      { type: "content_block_start", index: 0, content_block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ];
  },
};

export const openai: Dialect = {
  path: /\/responses$/,
  tools: ({ tools = [] }) =>
    tools.flatMap(({ name, tools: inner }) => inner?.map((tool) => `${name}/${tool.name}`) ?? name ?? []),
  results: ({ input }) =>
    input.filter(({ type }) => type === "function_call_output").map(({ output }) => seenIn(blocksOf(output))),
  answer(call, turn) {
    const [name, namespace] = call?.name.split("/").reverse() ?? [];
    const item = call
      ? { type: "function_call", call_id: `call_${turn}`, name, namespace, arguments: JSON.stringify(call.input) }
      : { type: "message", role: "assistant", content: [{ type: "output_text", text: "Done." }] };
    const response = { id: `resp_${turn}` };
    return [
      { type: "response.created", response },
      { type: "response.output_item.done", item },
      { type: "response.completed", response },
    ];
  },
};

export const google: Dialect = {
  path: /:streamGenerateContent/,
  tools: ({ tools = [] }) =>
    tools.flatMap(({ functionDeclarations = [] }) => functionDeclarations.map(({ name }) => name)),
  results: ({ contents }) =>
    contents
      .filter(({ parts }) => parts.some((part) => part.functionResponse))
      .map(({ parts }) => {
        const all = parts.flatMap((part) => [part, ...(part.functionResponse?.parts ?? [])]);
        const texts = all.flatMap((part) => part.text ?? Object.values(part.functionResponse?.response ?? {}));
        return { text: texts.join("\n"), pictures: all.filter((part) => part.inlineData).length };
      }),
  answer(call) {
    // The client puts this argument in every tool's schema, and passes it on.
    const part = call
      ? { functionCall: { name: call.name, args: { ...call.input, wait_for_previous: true } } }
      : { text: "Done." };
    return [{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] }];
  },
};
