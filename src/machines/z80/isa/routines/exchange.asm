; `ex (sp),hl` on the Game Boy. Keeps the flags.

    SECTION code_l_sccz80
    PUBLIC NAME

NAME:
    push af
    push de
    ld de,hl
    ld hl,sp+6                      ; past two pairs and the return address
    ld a,(hl)
    ld (hl),e
    ld e,a
    inc hl
    ld a,(hl)
    ld (hl),d
    ld h,a
    ld l,e
    pop de
    pop af
    ret
