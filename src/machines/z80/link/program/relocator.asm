; Moves a program that was linked at 0 to where it has been loaded, and starts it.
;
; Entered at its first byte, with that address in IY. After it come the number of
; relocations, the size of their table, the table, and the program. It works in the
; alternate registers, and has no address of its own in it.

        defc SIZE = 73
        defc JUMP = $c3

start:  ex af,af'
        exx
        push iy
        pop hl
        ld de,SIZE
        add hl,de
        ld c,(hl)               ; BC = relocations left
        inc hl
        ld b,(hl)
        inc hl
        ld e,(hl)
        inc hl
        ld d,(hl)
        inc hl
        ex de,hl                ; DE = the table
        add hl,de               ; HL = the program

        ld (iy+0),JUMP          ; A second entry goes straight to the program,
        ld (iy+1),l             ; and the jump's operand is what each word needs.
        ld (iy+2),h

next:   push bc
        ld a,(de)               ; The distance from the last word: one byte,
        inc de
        ld c,a
        ld b,0
        or a
        jr nz,move
        ld a,(de)               ; or a zero and then two.
        inc de
        ld c,a
        ld a,(de)
        inc de
        ld b,a

move:   add hl,bc
        ld a,(hl)
        add a,(iy+1)
        ld (hl),a
        inc hl
        ld a,(hl)
        adc a,(iy+2)
        ld (hl),a
        dec hl
        pop bc
        dec bc
        ld a,b
        or c
        jr nz,next

        exx
        ex af,af'
        jp (iy)

        defs SIZE - ($ - start)
