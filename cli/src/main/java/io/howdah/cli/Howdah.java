package io.howdah.cli;

import io.howdah.cli.client.ApiError;
import io.howdah.cli.command.AdviseCommand;
import io.howdah.cli.command.BackupCommand;
import io.howdah.cli.command.DistributeCommand;
import io.howdah.cli.command.DownCommand;
import io.howdah.cli.command.ExportCommand;
import io.howdah.cli.command.Extension;
import io.howdah.cli.command.ForeignServersCommand;
import io.howdah.cli.command.ForeignTablesCommand;
import io.howdah.cli.command.GroupsCommand;
import io.howdah.cli.command.ImportCommand;
import io.howdah.cli.command.IsolateCommand;
import io.howdah.cli.command.JobsCommand;
import io.howdah.cli.command.LoadCommand;
import io.howdah.cli.command.MoveCommand;
import io.howdah.cli.command.QueriesCommand;
import io.howdah.cli.command.RebalanceCommand;
import io.howdah.cli.command.RestoreCommand;
import io.howdah.cli.command.RestorePointCommand;
import io.howdah.cli.command.SegmentsCommand;
import io.howdah.cli.command.ShardsCommand;
import io.howdah.cli.command.SqlCommand;
import io.howdah.cli.command.StatementsCommand;
import io.howdah.cli.command.StatusCommand;
import io.howdah.cli.command.TablesCommand;
import io.howdah.cli.command.TenantsCommand;
import io.howdah.cli.command.TokenCommand;
import io.howdah.cli.command.TokensCommand;
import io.howdah.cli.command.TransactionsCommand;
import io.howdah.cli.command.UpCommand;
import io.howdah.cli.command.UrlCommand;
import io.howdah.cli.command.VerifyCommand;
import io.howdah.cli.command.WorkersCommand;
import io.howdah.cli.os.Failure;
import io.howdah.cli.terminal.Printable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.ServiceLoader;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ScopeType;

@Command(
        name = "howdah",
        description = "Many PostgreSQL servers that answer as one database.",
        footer = "%nThe local cluster lives in HOWDAH_HOME (default: ~/.howdah).",
        mixinStandardHelpOptions = true,
        versionProvider = Howdah.class,
        scope = ScopeType.INHERIT,
        subcommands = {
            UpCommand.class,
            DownCommand.class,
            StatusCommand.class,
            TokenCommand.class,
            TokensCommand.class,
            UrlCommand.class,
            SqlCommand.class,
            LoadCommand.class,
            ImportCommand.class,
            ExportCommand.class,
            WorkersCommand.class,
            TablesCommand.class,
            AdviseCommand.class,
            ShardsCommand.class,
            GroupsCommand.class,
            DistributeCommand.class,
            MoveCommand.class,
            IsolateCommand.class,
            RebalanceCommand.class,
            ForeignServersCommand.class,
            ForeignTablesCommand.class,
            SegmentsCommand.class,
            JobsCommand.class,
            QueriesCommand.class,
            TransactionsCommand.class,
            StatementsCommand.class,
            TenantsCommand.class,
            VerifyCommand.class,
            BackupCommand.class,
            RestoreCommand.class,
            RestorePointCommand.class
        })
public final class Howdah implements IVersionProvider {
    public static void main(String[] arguments) {
        System.exit(run(arguments));
    }

    /** Returns the exit status. */
    public static int run(String... arguments) {
        CommandLine commands = new CommandLine(new Howdah());
        ServiceLoader.load(Extension.class).forEach(commands::addSubcommand);
        return commands.setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExecutionExceptionHandler((failure, command, parsed) -> report(failure))
                .execute(arguments);
    }

    @Override
    public String[] getVersion() {
        return new String[] {"howdah " + Howdah.class.getPackage().getImplementationVersion()};
    }

    private static int report(Exception failure) throws Exception {
        String message = switch (failure instanceof UncheckedIOException wrapper ? wrapper.getCause() : failure) {
            case Failure e -> e.getMessage();
            case ApiError e -> e.getMessage();
            case NoSuchFileException e -> "there is no file " + e.getFile();
            case AccessDeniedException e -> "permission denied for " + e.getFile();
            case IOException e -> e.toString();
            case null, default -> throw failure;
        };
        System.err.println("error: " + Printable.lines(String.valueOf(message)));
        return 1;
    }
}
