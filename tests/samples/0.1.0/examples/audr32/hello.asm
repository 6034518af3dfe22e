; A boot ROM that prints a greeting on the serial port, then powers off.
;
;     polyasm a32asm -o hello.bin hello.asm

.equ SERIAL 0x10
.equ POWER  0x60

.macro print(text)
        mov si, text
        call puts
.endmacro

main:   print greeting
        outx POWER, 0
        jmp $

; Prints the bytes at si, up to a zero.
puts:
.next:  mov dx, [8:si]
        cmp dx, 0
        je .done
        outx SERIAL, dx
        add si, 1
        jmp .next
.done:  ret

.data
greeting:
        .asciiz "Hello, Audr32!\n"

.assert $ - main <= 0x10000, "the boot ROM holds 64 KiB"
