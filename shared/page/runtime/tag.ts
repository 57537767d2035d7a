/** In place of `instanceof`: an element of a frame may have the prototypes of the document around it. */
export function isTag<Tag extends keyof HTMLElementTagNameMap>(
  element: Element | null,
  ...tags: Tag[]
): element is HTMLElementTagNameMap[Tag] {
  return tags.some((tag) => tag === element?.localName);
}
