; `rld` and `rrd`. Both exchange the low digits of A and (HL); `rld` swaps the digits of (HL) before, and `rrd` after.
; Keeps C, and goes on in result.asm.

    SECTION code_l_sccz80
    PUBLIC NAME

NAME:
    push bc
    push de
    push af
    ld d,a
    ld a,(hl)
IFDEF LEFT
    rlca
    rlca
    rlca
    rlca
ENDIF
    ld e,a

    xor d
    and $0f
    ld c,a                          ; where the low digits differ
    xor d
    ld b,a
    ld a,c
    xor e

IFDEF RIGHT
    rlca
    rlca
    rlca
    rlca
ENDIF
    ld (hl),a
    pop af
