-- Starts wavesmith's language server for assembly files, in Neovim 0.7 or later.
-- Copy this file to ~/.config/nvim/plugin/.
local client

vim.api.nvim_create_autocmd({ "BufReadPost", "BufNewFile" }, {
  pattern = { "*.s", "*.S", "*.inc" },
  callback = function(event)
    if not (client and vim.lsp.get_client_by_id(client)) then
      client = vim.lsp.start_client({
        name = "wavesmith",
        cmd = { "wavesmith", "lsp" },
        root_dir = vim.fn.getcwd(),
        settings = { wavesmith = { flags = {} } }, -- Such as { "-mcpu=gfx942", "-Iinclude" }.
      })
    end
    vim.lsp.buf_attach_client(event.buf, client)
    vim.bo[event.buf].omnifunc = "v:lua.vim.lsp.omnifunc"
  end,
})
