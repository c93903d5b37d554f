// One function per subcommand. argv[1] is its first argument; each returns the exit status.
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

int command_check(int argc, char **argv);
int command_fuzz(int argc, char **argv);
int command_replay(int argc, char **argv);
int command_lint(int argc, char **argv);
int command_report(int argc, char **argv);
int command_list(int argc, char **argv);
int command_explain(int argc, char **argv);

#endif
