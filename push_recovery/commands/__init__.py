"""The subcommands of `push-recovery`. Each imports what it needs only when it runs."""
