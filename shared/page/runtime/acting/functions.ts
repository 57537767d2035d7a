export const onElement = {};

export const onDocument = {};
