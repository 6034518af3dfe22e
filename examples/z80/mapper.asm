; Switching banks, for banks.asm. This code lies in the fixed page.

        public far_call, map_bank
        defc BANK_PORT = $ff

        section home
; Calls HL in bank A, and then maps the caller's bank again.
far_call:
        ld b,a
        ld a,(current_bank)
        push af
        ld a,b
        call map_bank
        call jump_hl
        pop af
; Maps bank A.
map_bank:
        ld (current_bank),a
        out (BANK_PORT),a
        ret
jump_hl:
        jp (hl)

        section mapper_variables
        org $c000
current_bank:
        defs 1
