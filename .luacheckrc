-- The handouts' filter runs inside pandoc, which has Lua 5.3 or 5.4 and these names.
std = "lua53"
read_globals = { "pandoc", "PANDOC_SCRIPT_FILE", "PANDOC_STATE" }
globals = { "Pandoc" }
max_line_length = 110
