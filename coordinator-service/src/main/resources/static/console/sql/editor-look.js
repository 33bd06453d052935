// The editor's styles. It is in a shadow root, which of the page's styles inherits only the variables.

import { HighlightStyle, syntaxHighlighting } from '../lib/codemirror-language.js';
import { EditorView } from '../lib/codemirror-view.js';
import { tags } from '../lib/lezer-highlight.js';

export const look = [
  syntaxHighlighting(HighlightStyle.define([
    { tag: [tags.keyword, tags.bool, tags.null], color: 'var(--keyword)' },
    { tag: tags.typeName, color: 'var(--accent)' },
    { tag: tags.string, color: 'var(--good)' },
    { tag: tags.special(tags.string), color: 'var(--text)' },
    { tag: tags.number, color: 'var(--warn)' },
    { tag: tags.comment, color: 'var(--muted)' },
  ])),
  EditorView.theme({
    '&': { height: '100%' },
    '&.cm-focused': { outline: 'none' },
    '.cm-scroller': { font: '13px/20px var(--mono)' },
    '.cm-content': { padding: '12px 0', caretColor: 'var(--text)' },
    '.cm-line': { padding: '0 16px 0 10px' },
    '.cm-cursor': { borderLeftColor: 'var(--text)' },
    '.cm-selectionBackground, &.cm-focused > .cm-scroller > .cm-selectionLayer .cm-selectionBackground': {
      background: 'color-mix(in srgb, var(--accent) 25%, transparent)',
    },
    '.cm-placeholder': { color: 'var(--muted)' },
    '.cm-gutters': { background: 'var(--sunken)', color: 'var(--muted)', borderColor: 'var(--line)' },
    '.cm-lineNumbers .cm-gutterElement': { minWidth: '36px', padding: '0 8px' },
    '.cm-tooltip': { border: '1px solid var(--edge)', borderRadius: '6px', background: 'var(--surface)', overflow: 'hidden' },
    '.cm-tooltip.cm-tooltip-autocomplete > ul': { font: '13px var(--mono)' },
    '.cm-tooltip.cm-tooltip-autocomplete > ul > li': { padding: '4px 10px' },
    '.cm-tooltip.cm-tooltip-autocomplete > ul > li[aria-selected]': { background: 'var(--accent-wash)', color: 'var(--accent)' },
    '.cm-completionDetail': { marginLeft: '12px', color: 'var(--muted)', fontStyle: 'normal' },
  }),
];
