/** The client's side of the protocol, on plain streams. It starts after the login, and holds no message whole. */
@NullMarked
package io.howdah.pg.client;

import org.jspecify.annotations.NullMarked;
