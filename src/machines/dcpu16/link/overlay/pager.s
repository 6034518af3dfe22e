; The pager, which reads overlays from an M35FD floppy drive as the program calls them and returns to them.
;
; A call into an overlay goes to a stub: `jsr __pager_enter`, then the overlay's number and the target's address.
; The pager moves the caller's return address to a stack of frames of its own, and puts __pager_return in its place.
; So arguments on the stack keep their offsets, and the way back leads through the pager too.
;
; Every register passes through unchanged, EX included. An interrupt may come at any point and push onto the stack,
; so nothing is ever left below SP. Handlers are resident, so the pager is never entered twice at once.
;
; The linker defines these:
;   OVERLAYS, DEPTH      how many overlays there are, and how many frames
;   WINDOW, WINDOW_SIZE  where the overlays run
;   MARK_0, MARK_1       the first words of any overlay disk
;   CHECKSUM             of the overlays on this program's disk
;   overlay_fault        the program's label of that name, or else __pager_halt

.equ DRIVE_ID     0x4fd524c5
.equ POLL         0             ; B is the state, and C the last error.
.equ READ         2             ; Sector X goes to memory at Y.
.equ NO_MEDIA     0
.equ BUSY         3
.equ SECTOR_WORDS 512
.equ HEADER_WORDS 6

.equ NO_DRIVE     0xffff
.equ NO_OVERLAY   0             ; Overlays count from 1.

.equ FAULT_NO_DISK  1
.equ FAULT_READ     2
.equ FAULT_TOO_DEEP 3

; From a stub, whose `jsr` has pushed the address of its last two words.
:__pager_enter
        set [__pager_saved_a], a
        set [__pager_saved_ex], ex
        set a, pop
        set [__pager_target], [a + 1]
        set [__pager_wanted], [a]
        ife [a], [__pager_active]
          set pc, __pager_leave
        ife peek, __pager_return        ; A tail jump: the frame of the first call serves.
          set pc, __pager_switch
        set a, [__pager_next_frame]
        ife a, PAGER_END
          set pc, .too_deep
        set [a], peek
        set [a + 1], [__pager_active]
        add [__pager_next_frame], 2
        set peek, __pager_return
        set pc, __pager_switch
:.too_deep
        set a, FAULT_TOO_DEEP
        set pc, overlay_fault

; Where a routine that was entered through a stub returns to.
:__pager_return
        set [__pager_saved_a], a
        set [__pager_saved_ex], ex
        sub [__pager_next_frame], 2
        set a, [__pager_next_frame]
        set [__pager_target], [a]
        set [__pager_wanted], [a + 1]

; Makes the wanted overlay the active one. Resident code needs none, so the loaded one stays for its next call.
:__pager_switch
        set [__pager_active], [__pager_wanted]
        ifn [__pager_active], NO_OVERLAY
        ifn [__pager_active], [__pager_loaded]
          jsr __pager_load
:__pager_leave
        set a, [__pager_saved_a]
        set ex, [__pager_saved_ex]
        set pc, [__pager_target]

; Reads the active overlay into the window. Changes A and EX.
:__pager_load
        set push, b
        set push, c
        set push, x
        set push, y
        set push, z
        set push, j
        ife [__pager_drive], NO_DRIVE
          jsr __pager_find_drive
        set z, [__pager_drive]
        set a, [__pager_active]
        shl a, 1
        set x, [__pager_directory - 2 + a]
        set push, [__pager_directory - 1 + a]
        add peek, WINDOW                ; The overlay's end.
        set y, WINDOW
:.next  jsr __pager_read_sector
        ifn j, 0
          set pc, .failed
        add x, 1
        add y, SECTOR_WORDS
        ifl y, peek
          set pc, .next
        add sp, 1
        set [__pager_loaded], [__pager_active]
        set j, pop
        set z, pop
        set y, pop
        set x, pop
        set c, pop
        set b, pop
        set pc, pop
:.failed
        set a, FAULT_READ
        set pc, overlay_fault

; Tries each drive, from the last device to the first. Changes all that __pager_load has saved.
:__pager_find_drive
        hwn z
:.next  ife z, 0
          set pc, .done
        sub z, 1
        hwq z
        ife a, DRIVE_ID & 0xffff
        ife b, DRIVE_ID >> 16
          jsr __pager_try_drive
        set pc, .next
:.done  ifn [__pager_drive], NO_DRIVE
          set pc, pop
        set a, FAULT_NO_DISK
        set pc, overlay_fault

; If drive Z has this program's disk, keeps the drive and the disk's directory.
:__pager_try_drive
        set x, 0
        set y, WINDOW
        jsr __pager_read_sector
        ifn j, 0
          set pc, pop
:.compare
        ifn [WINDOW + x], [__pager_header + x]
          set pc, pop
        add x, 1
        ifl x, HEADER_WORDS
          set pc, .compare
        set x, 0
:.copy  set [__pager_directory + x], [WINDOW + HEADER_WORDS + x]
        add x, 1
        ifl x, 2 * OVERLAYS
          set pc, .copy
        set [__pager_drive], z
        set pc, pop

; Reads sector X of drive Z to the address Y. J is 0 if that worked. Changes A, B and C.
:__pager_read_sector
        jsr .wait
        set j, 0                        ; An error from before the start is not this read's.
        set a, READ
        hwi z
:.wait  set a, POLL
        hwi z
        bor j, c
        ife b, BUSY
          set pc, .wait
        ife b, NO_MEDIA
          set j, 1
        set pc, pop

:__pager_halt
        set pc, __pager_halt

; What sector 0 of this program's disk starts with.
:__pager_header     .word MARK_0, MARK_1, OVERLAYS, WINDOW, WINDOW_SIZE, CHECKSUM

:__pager_drive      .word NO_DRIVE
:__pager_loaded     .word NO_OVERLAY    ; The one in the window.
:__pager_active     .word NO_OVERLAY    ; The one that the innermost open call is in.
:__pager_wanted     .word NO_OVERLAY
:__pager_target     .word 0
:__pager_saved_a    .word 0
:__pager_saved_ex   .word 0
:__pager_next_frame .word __pager_frames

:__pager_directory  .fill 2 * OVERLAYS  ; For each, its first sector and its length.
:__pager_frames     .fill 2 * DEPTH     ; For each, a return address and an overlay.

.equ PAGER_END __pager_frames + 2 * DEPTH
