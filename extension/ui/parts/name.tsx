/** A host, path or tool name, which wraps between its parts and only as a last resort inside one. */
export function Name({ text }: { text: string }) {
  return <>{text.split(/(?<=[._/\\])(?![._/\\])|(?=:\d)|(?<=\p{Ll})(?=\p{Lu})/u).flatMap((part) => [part, <wbr />])}</>;
}
