; Prints two letters, with a routine from another file.
;
;     polyasm dgnasm -mh -o main.tap main.asm tty.asm

        .glob putc

        LDA 0, ='H'
        JSR @=putc
        LDA 0, ='i'
        JSR @=putc
        HALT
