import { parse as parseToml } from '@decimalturn/toml-patch';
import { parse as parseJson } from 'jsonc-parser';
import { describe, expect, test } from 'vitest';
import { editConfig } from './config-file.ts';

const entry = { url: 'http://127.0.0.1:1/mcp', headers: { Authorization: 'Bearer t' } };
const server = { path: ['servers', 'ackloop'], value: entry, drops: ['command'] };
const hook = (value) => ({ path: ['hooks', 'Stop'], value, replaces: (element) => element.startsWith('ours') });

const keepsLines = (before, after) => expect(after.split('\n')).toEqual(expect.arrayContaining(before.split('\n')));

describe('JSON', () => {
  const COMMENTED = `{
    // Look and feel
    "theme": "dark", /* since May */
    "big": 9007199254740993,
    "servers": {
        "other": {
            "url": "https://example.com//path"
        }, // the team's
    },
    "hooks": {
        "Stop": [
            "theirs" // beeps
        ]
    }
}
`;

  test.each([
    ['comments and trailing commas', COMMENTED],
    ['CRLF', COMMENTED.replaceAll('\n', '\r\n')],
    ['a byte-order mark', `\uFEFF${COMMENTED}`],
    ['tabs', COMMENTED.replaceAll('    ', '\t')],
  ])('keeps every line of a file with %s', (_, before) => {
    const after = editConfig('a.json', before, [server, hook('ours')]);
    keepsLines(before, after);
    expect(parseJson(after.trim())).toMatchObject({ servers: { ackloop: entry }, hooks: { Stop: ['ours', 'theirs'] } });
    expect(/[^\r]\n/.test(after)).toBe(!before.includes('\r'));
    expect(editConfig('a.json', after, [server, hook('ours')])).toBe(after);
  });

  test.each(['', '\n', '{}', '// nothing yet\n'])('fills the empty file %j', (before) => {
    const after = editConfig('a.json', before, [server]);
    expect(parseJson(after)).toEqual({ servers: { ackloop: entry } });
    expect(after).toContain(before.replace('{}', '').trim());
  });

  test("replaces its own earlier set-up, and keeps the user's additions to it", () => {
    const before = JSON.stringify({
      servers: { ackloop: { command: 'x', timeout: 5 } },
      hooks: { Stop: ['theirs', 'ours 1'] },
    });
    expect(parseJson(editConfig('a.json', before, [server, hook('ours 2')]))).toEqual({
      servers: { ackloop: { ...entry, timeout: 5 } },
      hooks: { Stop: ['theirs', 'ours 2'] },
    });
  });

  test.each([
    ['{\n"a": 1\n"b": 2}', 'comma expected on line 3'],
    ['[]', 'the top level is not an object'],
    ['{"servers": []}', 'servers is not an object'],
    ['{"hooks": {"Stop": "x"}}', 'hooks.Stop is not a list'],
    ['{"servers": {}, "servers": {}}', 'is there twice'],
  ])('refuses %j', (before, cause) => {
    expect(() => editConfig('a.json', before, [server, hook('ours')])).toThrow(cause);
  });
});

describe('TOML', () => {
  const COMMENTED = `# Mine
model = 'a' # fast
ratio = 1.0

[servers.other] # the team's
command = "x"

[projects."/a.b"]
trusted = true
`;

  test.each([
    ['comments', COMMENTED],
    ['CRLF', COMMENTED.replaceAll('\n', '\r\n')],
    ['a byte-order mark', `\uFEFF${COMMENTED}`],
    ['no last newline', COMMENTED.trimEnd()],
    ['dotted keys', 'servers.other.command = "x"\n'],
    ['nothing', ''],
  ])('keeps every line of a file with %s', (_, before) => {
    const after = editConfig('a.toml', before, [server]);
    keepsLines(before, after);
    expect(parseToml(after.trim()).servers.ackloop).toEqual(entry);
    expect(editConfig('a.toml', after, [server])).toBe(after);
  });

  test('joins an inline table', () => {
    const after = editConfig('a.toml', 'servers = { other = { command = "x" } }\n', [server]);
    expect(parseToml(after).servers).toEqual({ other: { command: 'x' }, ackloop: entry });
  });

  test("replaces its own earlier set-up, and keeps the user's additions to it", () => {
    const before = `${COMMENTED}\n[servers.ackloop]\ncommand = "x"\ntimeout = 5 # slow\n\n# Last\n[z]\na = 1\n`;
    const after = editConfig('a.toml', before, [server]);
    keepsLines(before.replace('command = "x"\ntimeout', 'timeout'), after);
    expect(parseToml(after).servers.ackloop).toEqual({ ...entry, timeout: 5 });
  });

  test('names a broken line without quoting it', () => {
    expect(() => editConfig('a.toml', 'a = 1\nkey = "secret\n', [server])).toThrow(/^(?!.*secret).* on line 2$/s);
  });
});
