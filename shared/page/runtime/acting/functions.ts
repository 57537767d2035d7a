export const onElement = {};

export const onDocument = {};

export function install(): void {}
