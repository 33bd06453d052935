import { signIn, storedToken } from './api.js';
import { el, fill } from './dom.js';
import { code, problem } from './widgets.js';

/** Resolves once the coordinator has accepted a token. */
export async function signedIn() {
  const errors = el('div', {});

  async function tryToken(token) {
    try {
      await signIn(token);
      return true;
    } catch (error) {
      fill(errors, problem(error.status === 401 ? { detail: 'This cluster does not know that token.' } : error));
      return false;
    }
  }

  if (storedToken() && await tryToken(storedToken())) {
    return;
  }
  // Without a name, no browser can put the field in a URL.
  const field = el('input', { id: 'token', type: 'password', autocomplete: 'off', required: true });
  await new Promise((resolve) => {
    async function onsubmit(event) {
      event.preventDefault();
      if (await tryToken(field.value.trim())) {
        resolve();
      } else {
        field.select();
      }
    }

    fill(document.body, el('main', { class: 'sign-in' }, el('form', { class: 'card', onsubmit },
      el('img', { src: 'console/logo.svg', alt: '', width: 40, height: 40 }),
      el('h1', {}, 'Sign in to Howdah'),
      el('label', { for: 'token' }, "Admin token, query token or a role's token"),
      field,
      errors,
      el('button', { class: 'primary' }, 'Sign in'),
      el('p', { class: 'muted' }, 'For a local cluster, ', code('howdah token'), ' prints the admin token. Only this tab keeps a token.'))));
    field.focus();
  });
}
