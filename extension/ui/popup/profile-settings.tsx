import { useState } from "preact/hooks";
import { openSetupGuide } from "../browser.ts";
import { attempt, command } from "../connection.ts";
import { Fold } from "../parts/card.tsx";

export function ProfileSettings({ name }: { name: string }) {
  const [draft, setDraft] = useState(name);
  const wanted = draft.trim();
  return (
    <Fold title="This profile" summary={name}>
      <form
        class="row"
        onSubmit={(event) => {
          event.preventDefault();
          command("renameProfile", { name: wanted });
        }}
      >
        <input
          class="grow"
          type="text"
          aria-label="Profile name"
          maxLength={60}
          value={draft}
          onInput={(event) => setDraft(event.currentTarget.value)}
        />
        <button type="submit" disabled={wanted === "" || wanted === name}>
          Rename
        </button>
      </form>
      <p class="muted small">
        Among several, <code>--profile</code> picks this one by its name.
      </p>
      <button type="button" class="link start" onClick={() => attempt(openSetupGuide())}>
        Set-up guide
      </button>
    </Fold>
  );
}
