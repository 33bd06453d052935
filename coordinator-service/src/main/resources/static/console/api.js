// Calls to the coordinator. The token travels only in a header, and is kept only for the life of the tab.

import { keep, recall } from './tab.js';

let token = recall('token');
let role = null;
let name = null;

/** An error to show. It has the members of the API's problem JSON. */
export class Problem extends Error {
  constructor(members) {
    super(members.detail);
    Object.assign(this, members);
  }
}

export const storedToken = () => token;

export const isAdmin = () => role === 'admin';

/** The role that the token stands for; null for the admin token and the query token. */
export const roleName = () => name;

export async function signIn(candidate) {
  if (!/^[ -~]+$/.test(candidate)) {
    throw new Problem({ status: 401, detail: 'this is not a token' });
  }
  token = candidate;
  ({ role, name = null } = await call('GET', 'token'));
  keep('token', token);
}

/** Returns a successful response with its body unread. */
export async function request(method, path, { body, accept = 'application/json', keepalive = false } = {}) {
  const response = await fetch(`v1/${path}`, {
    method,
    headers: { Authorization: `Bearer ${token}`, Accept: accept, ...(body && { 'Content-Type': 'application/json' }) },
    body: body && JSON.stringify(body),
    cache: 'no-store',
    keepalive,
  }).catch(() => {
    throw new Problem({ detail: 'the coordinator does not answer' });
  });
  if (!response.ok) {
    const problem = await response.json().catch(() => ({}));
    throw new Problem({ detail: `the reply has HTTP status ${response.status}`, ...problem, status: response.status });
  }
  return response;
}

export async function call(method, path, options) {
  const response = await request(method, path, options);
  return response.status === 204 ? null : response.json();
}

export async function list(path) {
  return (await call('GET', path)).items;
}

/** For what may be gone already, such as a query to cancel. */
export async function remove(path) {
  try {
    await call('DELETE', path);
  } catch (error) {
    if (error.status !== 404) {
      throw error;
    }
  }
}
