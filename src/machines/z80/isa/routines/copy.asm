; `ldi`, `ldd`, `ldir` and `lddr`. Keeps S, Z and C. After a single step, P/V says that BC is not 0.

    SECTION code_l_sccz80
    PUBLIC NAME

NAME:
    push af
again:
    ld a,(hl)
    ld (de),a
    STEP hl
    STEP de
    dec bc

IFDEF REPEAT
    ld a,b
    or c
    jr nz,again
ELIF __CPU_INTEL__
    ex (sp),hl                      ; the caller's flags, in L
    ld a,b
    or c
    jr z,merge
    ld a,$04
merge:
    xor l
    and $04                         ; P/V from A, the rest from L
    xor l
    ld l,a
    ex (sp),hl
ENDIF

    pop af
    ret
