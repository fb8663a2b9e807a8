/** Characters that move a terminal's cursor or reorder what it shows. Line breaks and tabs are not among them. */
export const CONTROL_CHARACTERS = /(?!\r\n)[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Spells them out as JSON does, so that JSON text keeps its meaning. */
export const escapeControls = (text: string): string =>
  text.replace(CONTROL_CHARACTERS, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
