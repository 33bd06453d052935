/** Call it from a key or a click. `navigator.clipboard` would not do, since a page without TLS has none. */
export function copy(text) {
  const oncopy = (event) => {
    event.clipboardData.setData('text/plain', text);
    event.preventDefault();
  };
  document.addEventListener('copy', oncopy);
  const copied = document.execCommand('copy');
  document.removeEventListener('copy', oncopy);
  return copied;
}
