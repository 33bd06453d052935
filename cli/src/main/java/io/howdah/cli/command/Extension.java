package io.howdah.cli.command;

import java.util.concurrent.Callable;

/** A command that another jar adds, as a service. */
public interface Extension extends Callable<Integer> {}
