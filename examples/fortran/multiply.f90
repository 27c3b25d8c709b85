! devmat from Fortran. docs/languages.md says how to run it.
program example
  use devmat
  implicit none
  type(tensor) :: a, b, c
  real(c_double) :: values(2, 2)
  integer :: i, stat

  associate (found => try_all_gpus())
    do i = 1, size(found)
      print '(2a)', 'found ', device_name(found(i))
    end do
  end associate

  call to_device(reshape([real(c_double) :: 1, 4, 2, 5, 3, 6], [2, 3]), devmat_try_gpu(0), a)
  call to_device(reshape([real(c_double) :: 7, 9, 11, 8, 10, 12], [3, 2]), a%device(), b)
  call multiply(a, b, c)
  call to_host(c, values)
  print '(3a, 3(f0.1, ", "), f0.1, "]")', 'multiplied on ', device_name(c%device()), ': [', transpose(values)

  call multiply(a, a, c, stat)
  if (stat /= DEVMAT_OK) print '(2a)', 'refused: ', last_error()
end program
