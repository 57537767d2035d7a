const changeOf = (change) => ({
  type: change.type,
  title: change.title ?? "",
  revision_id: change.revid || null,
  user: change.user ?? "",
  time: change.timestamp,
  summary: change.comment ?? "",
  bytes_added: (change.newlen ?? 0) - (change.oldlen ?? 0),
});
