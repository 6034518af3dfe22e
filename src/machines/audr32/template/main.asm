; A boot ROM that prints a greeting on the screen.

.equ VIDEO 0x10
.equ PRINT 1
.equ WHITE_ON_BLACK 0x0f00

main:   mov si, greeting
        call puts
        jmp $

; Prints the bytes at si, up to a zero. Changes bx, dx and r10.
puts:   mov r10, PRINT
        mov bx, WHITE_ON_BLACK
.next:  mov dx, [8:si]
        cmp dx, 0
        je .done
        int VIDEO
        add si, 1
        jmp .next
.done:  ret

.data
greeting:
        .asciiz "Hello, Audr32!\n"
