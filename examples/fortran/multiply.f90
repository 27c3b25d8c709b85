! devmat from Fortran: gfortran multiply.f90 $(pkg-config --libs devmat)
module devmat
  use, intrinsic :: iso_c_binding
  implicit none

  integer(c_int32_t), parameter :: DEVMAT_OK = 0
  integer(c_int32_t), parameter :: DEVMAT_FLOAT64 = 2

  interface
    type(c_ptr) function devmat_last_error() bind(c)
      import
    end function
    subroutine devmat_string_release(text) bind(c)
      import
      type(c_ptr), value :: text
    end subroutine
    integer(c_int32_t) function devmat_cpu() bind(c)
      import
    end function
    integer(c_int32_t) function devmat_try_gpu(index) bind(c)
      import
      integer(c_int32_t), value :: index
    end function
    integer(c_int32_t) function devmat_try_all_gpus(devices, capacity, count) bind(c)
      import
      integer(c_int32_t) :: devices(*), count
      integer(c_int32_t), value :: capacity
    end function
    integer(c_int32_t) function devmat_device_to_string(device, out) bind(c)
      import
      integer(c_int32_t), value :: device
      type(c_ptr) :: out
    end function
    integer(c_int32_t) function devmat_tensor_wrap(data, shape, strides, ndim, dtype, device, flags, release, context, &
                                                   stream, out) bind(c)
      import
      type(c_ptr), value :: data, context, stream
      integer(c_int64_t) :: shape(*), strides(*)
      integer(c_int32_t), value :: ndim, dtype, device, flags
      type(c_funptr), value :: release
      type(c_ptr) :: out
    end function
    integer(c_int32_t) function devmat_tensor_to(t, device, stream, out) bind(c)
      import
      type(c_ptr), value :: t, stream
      integer(c_int32_t), value :: device
      type(c_ptr) :: out
    end function
    integer(c_int32_t) function devmat_tensor_copy_into(t, result, stream) bind(c)
      import
      type(c_ptr), value :: t, result, stream
    end function
    subroutine devmat_tensor_release(t) bind(c)
      import
      type(c_ptr), value :: t
    end subroutine
    integer(c_int32_t) function devmat_matmul(a, b, stream, out) bind(c)
      import
      type(c_ptr), value :: a, b, stream
      type(c_ptr) :: out
    end function
    integer(c_size_t) function strlen(text) bind(c)
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  function string(text)
    type(c_ptr), intent(in) :: text
    character(:), allocatable :: string
    character(kind=c_char), pointer :: characters(:)
    call c_f_pointer(text, characters, [strlen(text)])
    string = transfer(characters, repeat(' ', size(characters)))
  end function

  subroutine check(status)
    integer(c_int32_t), intent(in) :: status
    if (status /= DEVMAT_OK) error stop string(devmat_last_error())
  end subroutine

  function device_name(device)
    integer(c_int32_t), intent(in) :: device
    character(:), allocatable :: device_name
    type(c_ptr) :: text
    call check(devmat_device_to_string(device, text))
    device_name = string(text)
    call devmat_string_release(text)
  end function

  ! A column-major array is only a pair of strides, so nothing is copied. The array must outlive the tensor.
  type(c_ptr) function wrap(matrix)
    real(c_double), pointer, contiguous, intent(in) :: matrix(:, :)
    call check(devmat_tensor_wrap(c_loc(matrix), shape(matrix, c_int64_t), [1_c_int64_t, size(matrix, 1, c_int64_t)], 2, &
                                  DEVMAT_FLOAT64, devmat_cpu(), 0, c_null_funptr, c_null_ptr, c_null_ptr, wrap))
  end function
end module

program multiply
  use devmat
  implicit none
  real(c_double), target :: a(2, 3), b(3, 2), c(2, 2)
  integer(c_int32_t) :: found(16), count, device, i
  type(c_ptr) :: on_host(3), on_device(3), impossible

  call check(devmat_try_all_gpus(found, size(found), count))
  do i = 1, min(count, size(found))
    print '(2a)', 'found ', device_name(found(i))
  end do

  a = reshape([1, 4, 2, 5, 3, 6], shape(a))
  b = reshape([7, 9, 11, 8, 10, 12], shape(b))
  on_host = [wrap(a), wrap(b), wrap(c)]
  device = devmat_try_gpu(0)
  call check(devmat_tensor_to(on_host(1), device, c_null_ptr, on_device(1)))
  call check(devmat_tensor_to(on_host(2), device, c_null_ptr, on_device(2)))
  call check(devmat_matmul(on_device(1), on_device(2), c_null_ptr, on_device(3)))
  call check(devmat_tensor_copy_into(on_device(3), on_host(3), c_null_ptr))
  print '(3a, 3(f0.1, ", "), f0.1, "]")', 'multiplied on ', device_name(device), ': [', transpose(c)

  if (devmat_matmul(on_device(1), on_device(1), c_null_ptr, impossible) /= DEVMAT_OK) then
    print '(2a)', 'refused: ', string(devmat_last_error())
  end if

  do i = 1, 3
    call devmat_tensor_release(on_device(i))
    call devmat_tensor_release(on_host(i))
  end do
end program
