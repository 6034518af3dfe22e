; `cpi`, `cpd`, `cpir` and `cpdr`. S and Z are those of the last comparison, P/V says that BC is not 0, and C is kept.

    SECTION code_l_sccz80
    PUBLIC NAME

IF __CPU_GBZ80__
    defc carry_flag = $10, parity_flag = 0
ELSE
    defc carry_flag = $01, parity_flag = $04
ENDIF

NAME:
    push de
    push af
again:
    ld e,(hl)
    STEP hl
    dec bc

IFDEF REPEAT
    cp e
    jr z,last
    ld d,a
    ld a,b
    or c
    ld a,d
    jr nz,again
last:
ENDIF

    cp e
    push af
    pop de                          ; A in D, and the flags to return in E
    ld a,e
    and $ff - carry_flag - parity_flag
    ld e,a

    ld a,b
    or c
    jr z,counted
    ld a,e
    or parity_flag
    ld e,a
counted:

    pop af                          ; the caller's carry
    jr nc,done
    ld a,e
    or carry_flag
    ld e,a
done:
    push de
    pop af
    pop de
    ret
