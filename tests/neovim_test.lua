-- Works through a session in Neovim, with the configuration of editors/neovim/.
-- Usage: WAVESMITH=PROGRAM nvim --headless -u NONE -i NONE -n -c "luafile tests/neovim_test.lua"
local function wait_until(what, condition)
  assert(vim.wait(60000, condition, 10), "gave up waiting for " .. what)
end

local function text_of(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), "\n")
end

local function go_to(word)
  assert(vim.fn.search(word, "cw") ~= 0, word)
end

local function open_kernel()
  vim.env.PATH = vim.fn.fnamemodify(vim.env.WAVESMITH, ":p:h") .. ":" .. vim.env.PATH
  dofile("editors/neovim/wavesmith.lua")
  local folder = vim.fn.tempname()
  vim.fn.mkdir(folder)
  vim.api.nvim_set_current_dir(folder)
  vim.fn.writefile({ "; Größen", "/* é😀 */ TILE = 64" }, "sizes.inc")
  vim.fn.writefile({
    "; flags: -mcpu=gfx942\r",
    '.include "sizes.inc"\r',
    "  ds_read_b32 v5, v0\r",
    "  /* é😀 */ v_add_u32 v7, TILE, v5\r",
    "  s_endpgm\r",
  }, "kernel.s")
  vim.cmd("edit kernel.s")
end

local function gets_a_finding()
  wait_until("a finding", function() return #vim.diagnostic.get(0) > 0 end)
  local finding = vim.diagnostic.get(0)[1]
  assert(finding.code == "wait-before-read", finding.message)
  local marked = vim.fn.getline(finding.lnum + 1):sub(finding.col + 1, finding.end_col)
  assert(marked == "v_add_u32 v7, TILE, v5", marked)
end

local function applies_its_fix()
  vim.ui.select = function(actions, _, choose) choose(actions[1]) end
  go_to("v_add_u32")
  vim.lsp.buf.code_action()
  wait_until("the finding to go", function() return #vim.diagnostic.get(0) == 0 end)
  assert(text_of(0):find("é😀 */ s_waitcnt lgkmcnt(0)\n\tv_add_u32 v7", 1, true), text_of(0))
end

local function hovers(word, wanted)
  go_to(word)
  vim.lsp.buf.hover()
  wait_until("a hover", function() return #vim.api.nvim_list_wins() == 2 end)
  local window = vim.api.nvim_list_wins()[2]
  local shown = text_of(vim.api.nvim_win_get_buf(window))
  assert(shown:find(wanted, 1, true), shown)
  vim.api.nvim_win_close(window, true)
end

local function jumps_into_the_include()
  go_to("TILE")
  vim.lsp.buf.definition()
  wait_until("the jump", function() return vim.fn.expand("%:t") == "sizes.inc" end)
  assert(vim.fn.getline("."):sub(vim.fn.col(".")) == "TILE = 64", vim.fn.col("."))
end

local passed, failure = pcall(function()
  open_kernel()
  gets_a_finding()
  applies_its_fix()
  -- Hints are answered only once the server knows the values.
  local whole = { start = { line = 0, character = 0 }, ["end"] = { line = 9, character = 0 } }
  local hints = { textDocument = vim.lsp.util.make_text_document_params(), range = whole }
  assert(vim.lsp.buf_request_sync(0, "textDocument/inlayHint", hints, 60000))
  hovers("s_waitcnt", "ds_read_b32 v5, v0  ; line 3, lgkmcnt")
  hovers("v_add_u32", "d = a + b")
  hovers("TILE", "TILE = 64 (0x40)")
  jumps_into_the_include()
end)
io.stdout:write(passed and "Neovim passed\n" or failure .. "\n")
vim.cmd(passed and "qall!" or "cquit")
