; The fifteen puzzle, on the text screen. Slide the tiles into order with the arrow keys, or with W, A, S and D.
;
;     polyasm run --target audr32 fifteen.asm

.equ WAIT_PORT   0x3a
.equ MODE_PORT   0x70
.equ TEXT_MODE   0xefefefef
.equ KEY_EVENT   1
.equ KEYBOARD    0x16           ; a service: r10 says what it is to do
.equ SCREEN      0x12c400       ; 80 by 30 cells: a character, its ink and its paper
.equ CELL        3
.equ ROW         80 * CELL
.equ CORNER      SCREEN + 4 * ROW + 17 * CELL
.equ TILE_WIDTH  10
.equ TILE_HEIGHT 5
.equ TILES       0x330000       ; in RAM: 16 bytes, row by row, with 0 for the gap

.macro say(text, row, column, ink)
        mov si, text
        mov di, SCREEN + (row) * ROW + (column) * CELL
        mov dx, ink
        call write
.endmacro

; Slides a tile if the scan code in r8 is either of two.
.macro on(arrow, letter, direction)
        mov cx, direction
        cmp r8, arrow
        je slide
        cmp r8, letter - 'a' + 1
        je slide
.endmacro

main:   outx MODE_PORT, TEXT_MODE
        mov r10, 3              ; report presses, and no releases
        mov ax, 2
        mov r8, 1
        int KEYBOARD
        say title, 2, 33, 15
        call arrange
        call shuffle
.turn:  call draw
        outx WAIT_PORT, KEY_EVENT
        mov r10, 2              ; take the key
        int KEYBOARD
        call obey
        jmp .turn

; Puts the tiles in order. From here on, r0 is the place of the gap.
arrange:
        mov r0, 0
.next:  add r0, 1
        mov [8:r0:TILES - 1], r0
        cmp r0, 15
        jne .next
        mov [8:r0:TILES], 0
        ret

; Only half of all orders can be solved, so this makes real moves.
shuffle:
        mov r1, 300             ; moves to go
        mov r2, 15              ; the seed
.next:  mul r2, 1664525
        add r2, 1013904223
        mov cx, r2
        shr cx, 30
        call slide
        sub r1, 1
        cmp r1, 0
        jne .next
        ret

obey:   on 0x48, 'd', 0
        on 0x49, 'a', 1
        on 0x4a, 's', 2
        on 0x4b, 'w', 3
        ret

; Slides a tile into the gap, if there is one to come: cx is 0 for right, 1 for left, 2 for down and 3 for up.
slide:  shl cx, 4
        add cx, r0
        mov bx, [8:cx:neighbours]
        mov dx, [8:bx:TILES]
        mov [8:r0:TILES], dx
        mov [8:bx:TILES], 0
        mov r0, bx
        ret

draw:   mov r1, 0               ; the place
        mov r3, 0               ; how many tiles are at home
.tile:  mov bx, r1
        div bx, 4               ; the row, with the column in ax
        mul bx, (TILE_HEIGHT + 1) * ROW
        mul ax, (TILE_WIDTH + 2) * CELL
        lea di, [bx:CORNER]
        add di, ax
        mov si, [8:r1:TILES]
        add r1, 1
        cmp si, r1
        seteq dx
        add r3, dx
        call draw_tile
        cmp r1, 16
        jne .tile
        cmp r3, 15
        je .won
        say hint, 28, 26, 7
        ret
.won:   say praise, 28, 26, 10
        ret

; Draws tile number si at di.
draw_tile:
        mov dx, [8:si:papers]
        lea cx, [di:TILE_HEIGHT * ROW]
.row:   sub cx, ROW
        lea bx, [cx:TILE_WIDTH * CELL]
.cell:  sub bx, CELL
        mov [8:bx], ' '
        mov [8:bx:2], dx
        cmp bx, cx
        jne .cell
        cmp cx, di
        jne .row
        mul si, 3
        add si, labels
        add di, 2 * ROW + 4 * CELL
        mov dx, 0

; Writes the text at si to the cells at di, in the ink dx.
write:  mov [8:di], [8:si]
        mov [8:di:1], dx
        add di, CELL
        add si, 1
        cmp [8:si], 0
        jne write
        ret

.data
neighbours:                     ; where the tile comes from, for each direction and each place of the gap
        .byte 0, 0, 1, 2,  4, 4, 5, 6,  8, 8, 9, 10,  12, 12, 13, 14
        .byte 1, 2, 3, 3,  5, 6, 7, 7,  9, 10, 11, 11,  13, 14, 15, 15
        .byte 0, 1, 2, 3,  0, 1, 2, 3,  4, 5, 6, 7,  8, 9, 10, 11
        .byte 4, 5, 6, 7,  8, 9, 10, 11,  12, 13, 14, 15,  12, 13, 14, 15
papers: .byte 0,  15, 15, 15, 15,  6, 6, 6, 6,  3, 3, 3, 3,  7, 7, 7
labels: .byte "  ", 0, " 1", 0, " 2", 0, " 3", 0, " 4", 0, " 5", 0, " 6", 0, " 7", 0
        .byte " 8", 0, " 9", 0, "10", 0, "11", 0, "12", 0, "13", 0, "14", 0, "15", 0
title:  .asciiz "F I F T E E N"
hint:   .asciiz "Slide with arrows or W A S D"
praise: .asciiz "     Solved. Well done!     "
