; `add sp,d`, where d is the byte after the call.
; The registers and the return address make a frame, which moves by d. So that an interrupt does no harm, SP is never
; above either copy.

    SECTION code_l_sccz80
    PUBLIC NAME

IF __CPU_EZ80__
    defc pair_size = 3
ELSE
    defc pair_size = 2
ENDIF

NAME:
    ex (sp),hl                      ; return past d
    inc hl
    ex (sp),hl
    push hl
    push de
    push bc
    push af

    ld hl,4 * pair_size
    add hl,sp
    ld de,(hl)                      ; the return address
    dec de
    ld a,(de)

    ld hl,0
    add hl,sp
    ex de,hl                        ; the old frame
    ld bc,5 * pair_size
    or a
    jp m,down

    ex de,hl                        ; upwards, the copy starts at the top
    add hl,bc
    ex de,hl
    ld hl,0
    ld l,a
    add hl,de
copy_up:
    dec de
    dec hl
    ld a,(de)
    ld (hl),a
    dec c
    jr nz,copy_up
    ld sp,hl
    jr done

down:
    ld hl,-1
    ld l,a
    add hl,de
    ld sp,hl
copy_down:
    ld a,(de)
    ld (hl),a
    inc de
    inc hl
    dec c
    jr nz,copy_down

done:
    pop af
    pop bc
    pop de
    pop hl
    ret
