;;; wavesmith.el --- AMD GPU assembly with Eglot  -*- lexical-binding: t -*-
;; Add these lines to your init file.  Eglot comes with Emacs 29 and later.

(with-eval-after-load 'eglot
  ;; Flags such as "-mcpu=gfx942" may follow "lsp".
  (add-to-list 'eglot-server-programs '(asm-mode "wavesmith" "lsp")))
(add-to-list 'auto-mode-alist '("\\.inc\\'" . asm-mode))
(add-hook 'asm-mode-hook #'eglot-ensure)
