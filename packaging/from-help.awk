# Fills a template (the second file) from help texts (the first, each after a line "@COMMAND").
# `format` is 1 (man), bash or zsh. A template's line @COMMANDS@ becomes an entry for each command.

function roff(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    gsub(/'/, "\\(aq", text)
    gsub(/`/, "", text)
    return "\\&" text
}

# Splits "  -H, --header ARG   text" into term, text, flags and argument.
function read_entry(line,    words, count, i) {
    sub(/^ +/, "", line)
    term = line
    text = ""
    if (match(line, /  +/)) {
        term = substr(line, 1, RSTART - 1)
        text = substr(line, RSTART + RLENGTH)
    }
    flags = argument = ""
    count = split(term, words, /,? /)
    for (i = 1; i <= count && argument == ""; i++) {
        if (words[i] ~ /^--?[A-Za-z]/) {
            flags = flags (flags == "" ? "" : " ") words[i]
        } else {
            argument = words[i]
        }
    }
}

function add(piece) {
    filling = filling piece "\n"
}

function add_man(line) {
    if (line ~ /^Usage:/ || (in_usage && line ~ /^ /)) {
        sub(/^(Usage:)? */, "", line)
        if (line != "") {
            add(".B " roff(line) "\n.br")
        }
        in_usage = 1
        return
    }
    in_usage = 0
    if (line ~ /^[^ ].*:$/) {
        add(".PP\n.I " roff(line))
    } else if (line ~ /^   ?[^ ]/ || line ~ /^      --/) {
        read_entry(line)
        add(".TP\n.B " roff(term) (text == "" ? "" : "\n" roff(text)))
    } else if (line != "") {
        indented = sub(/^ +/, "", line)
        add((after_blank && !indented ? ".PP\n" : "") roff(line))
    }
    after_blank = line == ""
}

# What follows a flag in a zsh _arguments specification.
function zsh_tail(    value) {
    gsub(/['\\]/, "", text)
    gsub(/\[/, "(", text)
    gsub(/\]/, ")", text)
    value = argument == "RULE" || argument == "GLOB" ? "_mcpassay_rules" : "_files"
    return "[" text "]" (argument == "" ? "" : ":value:" value)
}

function add_completion(line,    names, count, i) {
    read_entry(line)
    count = split(flags, names, " ")
    for (i = 1; i <= count; i++) {
        if (!seen[command, names[i]]++) {
            add(format == "bash" ? "        " names[i] : "        '*" names[i] zsh_tail() "'")
        }
    }
}

function end_command() {
    if (command != "" && format != "1") {
        add("    ) ;;")
    }
}

FNR == NR && /^@[a-z]+$/ {
    end_command()
    command = substr($0, 2)
    commands = commands (commands == "" ? "" : " ") command
    add(format == "1" ? ".SS " command : "    " command ") flags=(")
    next
}
FNR == NR && format == "1" { add_man($0) }
FNR == NR && format != "1" && /^(  |      )--?[A-Za-z]/ { add_completion($0) }
FNR == NR { next }

/^@COMMANDS@$/ {
    end_command()
    printf "%s", filling
    next
}
{
    gsub(/@NAMES@/, commands)
    gsub(/@VERSION@/, version)
    print
}
