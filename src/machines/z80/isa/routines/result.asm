
; The end of a routine that has pushed BC and DE: returns B in A with its S, Z and parity, and leaves C as it is.

IF __CPU_RABBIT__
    sbc a,a                         ; a Rabbit has no parity, so the flags are put together in C
    and $01
    ld c,a

    ld a,b
    or a
    push af
    pop de
    ld a,e
    and $c0                         ; S and Z
    or c
    ld c,a

    ld a,b
next_bit:
    or a
    jr z,counted
    ld e,a
    ld a,c
    xor $04
    ld c,a
    ld a,e
    dec a
    and e                           ; without its lowest 1
    jr next_bit
counted:
    ld a,c
    xor $04                         ; set for an even count
    ld c,a

    push bc
    pop af
ELSE
    ld a,b
    inc a
    dec a
ENDIF
    pop de
    pop bc
    ret
