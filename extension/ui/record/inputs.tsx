// Marking the values that differ from call to call.
import { cutChars } from "../../../shared/base/text.ts";
import type { Choice, Draft, ShownStep } from "../../../shared/protocol/page/recording.ts";

type Inputs = Draft["inputs"];

interface InputsProps {
  inputs: Inputs;
  onChange: (inputs: Inputs) => void;
}

/** Many boxes may be ticked, so a tick is known by its box's name. Any other value stands for itself wherever it is used. */
const isFor = (input: Inputs[number], { name, value }: Choice) =>
  typeof value === "boolean" ? input.name === name : JSON.stringify(input.value) === JSON.stringify(value);

function freeName(wanted: string, inputs: Inputs): string {
  let name = wanted;
  for (let number = 2; inputs.some((input) => input.name === name); number++) name = `${wanted}_${number}`;
  return name;
}

export function StepInput({ step, choice, inputs, onChange }: InputsProps & { step: ShownStep; choice: Choice }) {
  const { value } = choice;
  const marked = inputs.find((input) => isFor(input, choice));
  const text = [value].flat().join(", ");
  const what = typeof value === "boolean" || text === step.detail ? "" : ` for “${cutChars(text, 30)}”`;
  const toggle = () =>
    onChange(
      marked ? inputs.filter((input) => input !== marked) : [...inputs, { name: freeName(choice.name, inputs), value }],
    );
  return (
    <div class="row wrap input-mark">
      <label class="row small">
        <input type="checkbox" checked={marked !== undefined} disabled={choice.input === "always"} onChange={toggle} />
        <span>
          Ask{what} each time<span class="unseen">: {step.words}</span>
        </span>
      </label>
      {marked && typeof value !== "boolean" && (
        <input
          type="text"
          class="grow name"
          aria-label={`Name of the input: ${step.words}`}
          required
          value={marked.name}
          onInput={({ currentTarget }) =>
            onChange(inputs.map((input) => (input === marked ? { value, name: asName(currentTarget.value) } : input)))
          }
        />
      )}
    </div>
  );
}

/** As it is typed: a person writes "Create issue" for `Create_issue`. */
export const asName = (typed: string) => typed.replace(/\s/g, "_");

/** Values that no step offers by itself, such as a part of an address. */
export function OtherInputs({ inputs, onChange }: InputsProps) {
  const change = (at: number, part: Partial<Inputs[number]>) =>
    onChange(inputs.with(at, { name: "", value: "", ...inputs[at], ...part }));
  return (
    <>
      {inputs.map(
        (input, at) =>
          input.other && (
            <div key={at} class="row">
              <input
                type="text"
                class="grow"
                aria-label="The value, as it stands in the steps"
                placeholder="Value in the steps"
                value={String(input.value)}
                onInput={({ currentTarget }) => change(at, { value: currentTarget.value })}
              />
              <input
                type="text"
                class="grow name"
                aria-label="Name of that input"
                required
                value={input.name}
                onInput={({ currentTarget }) => change(at, { name: asName(currentTarget.value) })}
              />
            </div>
          ),
      )}
      <button
        type="button"
        class="link start"
        onClick={() => onChange([...inputs, { name: freeName("value", inputs), value: "", other: true }])}
      >
        Ask for a part of an address or text
      </button>
    </>
  );
}
