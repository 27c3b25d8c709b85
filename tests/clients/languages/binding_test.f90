module checks
  use devmat
  implicit none
  integer :: releases = 0
contains
  subroutine require(condition, what)
    logical, intent(in) :: condition
    character(*), intent(in) :: what
    if (.not. condition) error stop what
  end subroutine

  subroutine count_release(context) bind(c)
    type(c_ptr), value :: context
    if (.not. c_associated(context)) releases = releases + 1
  end subroutine

  subroutine the_last_owner_releases()
    procedure(devmat_tensor_wrap_release_callback), pointer :: release
    integer(c_int32_t), target :: memory
    type(c_ptr) :: made
    type(tensor) :: outer
    release => count_release
    call check(devmat_tensor_wrap(c_loc(memory), ndim=0, dtype=DEVMAT_INT32, device=devmat_cpu(), flags=0, &
                                  release=c_funloc(release), context=c_null_ptr, stream=c_null_ptr, out=made))
    block
      type(tensor) :: inner
      call inner%adopt(made)
      outer = inner
    end block
    call require(releases == 0 .and. size(outer%shape()) == 0, 'a shared tensor lives on')
  end subroutine
end module

program binding_test
  use checks
  implicit none
  real(c_float) :: x(5, 4), y(4, 2), z(6, 2), nothing(0, 3)
  real(c_double) :: wide(3, 2)
  type(tensor) :: a, b, c
  type(devmat_save_options) :: options
  integer :: i, stat

  x = reshape([(i, i=1, 20)], shape(x))
  y = reshape([(3 - i, i=1, 8)], shape(y))
  z = 0
  call to_device(x(1:5:2, :), devmat_try_gpu(0), a)
  call to_device(y, a%device(), b)
  call multiply(a, b, c)
  call gemm(2d0, a, b, 1d0, c)
  call to_host(c, z(2:6:2, :))
  call require(all(c%shape() == [3, 2]), 'the shape')
  call require(all(nint(z(2:6:2, :)) == nint(3 * matmul(x(1:5:2, :), y))), 'sections, in and out')
  call require(all(nint(z(1:5:2, :)) == 0), 'the gaps')
  call to_host(c, wide, stat)
  call require(stat == DEVMAT_ERROR_DTYPE, 'another kind')
  call to_host(c, y, stat)
  call require(stat == DEVMAT_ERROR_SHAPE, 'another shape')
  call to_device(nothing, devmat_cpu(), a)
  call require(all(a%shape() == [0, 3]), 'an empty array')

  call require(options%struct_size == c_sizeof(options), 'struct_size')
  options%format = 9
  stat = devmat_save_named('fortran.npz' // c_null_char, count=0, options=options, stream=c_null_ptr)
  call require(index(last_error(), 'format is 9') > 0, 'a struct')

  call the_last_owner_releases()
  call require(releases == 1, 'finalisation')
end program
