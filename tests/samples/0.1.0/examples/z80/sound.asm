; A module for game.asm, or a member of a library.

        public beep

; Rings the bell of a CP/M console, and keeps BC.
beep:   push bc
        ld c,2
        ld e,'\a'
        call 5
        pop bc
        ret
