// What a browser tab keeps until it is closed or signed out, and what leaving its page would lose.

const guards = [];
let leaving = false;

const losses = () => guards.map((loss) => loss()).filter(Boolean);

export const recall = (name) => sessionStorage.getItem(`howdah.${name}`);

/** Returns whether there was room. If not, the name keeps no older text either. */
export function keep(name, text) {
  try {
    if (!leaving) {
      sessionStorage.setItem(`howdah.${name}`, text);
    }
    return true;
  } catch {
    sessionStorage.removeItem(`howdah.${name}`);
    return false;
  }
}

/** @param loss gives a sentence about what leaving now would lose, or nothing */
export const guard = (loss) => guards.push(loss);

/** Erases the token, the editor's text and the history. */
export const signOut = () => leave(() => sessionStorage.clear());

/** Erases only the token. */
export const changeToken = () => leave(() => sessionStorage.removeItem('howdah.token'));

/** The browser's own question would come too late, when the token is gone already. */
function leave(erase) {
  const lost = losses();
  if (lost.length === 0 || confirm(`${lost.join(' ')} Sign out anyway?`)) {
    leaving = true;
    erase();
    location.reload();
  }
}

addEventListener('beforeunload', (event) => !leaving && losses().length > 0 && event.preventDefault());
